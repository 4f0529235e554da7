const twice = n => 2 * n;
