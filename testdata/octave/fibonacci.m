F = [1 1];
while F(end) < 1000
  F = [F, F(end) + F(end-1)];
end
F
ratio = F(end)/F(end-1)
a = 0; b = 1;
for k = 1:90
  c = a + b; a = b; b = c;
end
a
printf("%d\n", a);
