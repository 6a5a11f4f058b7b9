"""Every picture. Importing a module here imports Matplotlib."""
