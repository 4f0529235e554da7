defaults: &a
  <<: *a
  colour: blue
