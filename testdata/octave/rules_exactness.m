% Integers near 2^52 and 2^53, comparisons with NaN, and deletion from a matrix.
x = 4503599627370495;
x = x + 4;
printf('%d\n', x, 2^52 + 1, -2^52 - 1, 67108864 * 67108864 + 1, 2^53 + 1);
for y = [NaN 1]
  disp([y < 1, y <= 1, y > 1, y >= 1, y == y, y != y, 1 < y, 1 >= y])
  if y < 2, disp('less'), elseif y >= 2, disp('not less'), else, disp('unordered'), end
end
A = [1 2 3; 4 5 6];
B = A; B(2) = []
B = A; B(2:3) = []
B = A; B([1 3]) = []
B = A; B(B > 4) = []
