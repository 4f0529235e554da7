elements:
  - name: a
	protocol: x
