"""Every rule and word list of English."""
