table = [1 2; 3 4];
lookup = @(r) table(r, 1);
lookup(2)
arrayfun(lookup, [1 3])
