defaults:
  labels: {site: Liège}
