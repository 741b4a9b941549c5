"""The server that gives an assistant seewhy's commands as tools, over the Model Context Protocol."""
