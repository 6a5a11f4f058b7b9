"""The check of fit."""
