a = [10 20 30];
for i = 1:4
  printf("%d\n", a(i));
end
