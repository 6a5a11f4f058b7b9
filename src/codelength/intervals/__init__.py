"""How well does the data fix a parameter, the mean or a quantile?"""
