{"lisen": "x",
 "data"
 : []}
