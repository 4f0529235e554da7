const shout = text => text.toUpperCase() + "…";
