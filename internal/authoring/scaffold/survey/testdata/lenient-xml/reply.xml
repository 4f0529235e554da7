<unit><site>R&D&nbsp;1</site><heat>41,5 &deg;C</heat><bell>ab</bell></unit>
