"""Plain data in, PNG bytes out. Importing any chart loads matplotlib, so do it where the chart is drawn."""
