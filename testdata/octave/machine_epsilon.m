e = 1;
while 1 + e/2 > 1
  e = e/2;
end
e
e == eps
0.1 + 0.2 == 0.3
printf("%.17g %g %g %d\n", 0.1 + 0.2, realmax*2, realmin, flintmax);
