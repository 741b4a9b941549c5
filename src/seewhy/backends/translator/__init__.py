"""Turns a short question about an image into English, with a lexicon, a small pointer network and MiniLM."""
