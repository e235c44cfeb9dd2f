x = [3 7 4 9 12 8 15 11];
w = 3;
total = cumsum([0 x]);
smooth = (total(w+1:end) - total(1:end-w)) / w
conv(x, [1 -1])
