<stats id="7"><listeners>3</listeners><source mount="/live"><listeners>2</listeners></source><board unit="C">41</board></stats>
