repeats = 1;
for r = 1:repeats
  total = 0;
  for row = 1:200
    for col = 1:300
      cr = -2 + col / 100; ci = -1 + row / 100;
      zr = 0; zi = 0; k = 0;
      while k < 100 + r && zr*zr + zi*zi <= 4
        t = zr*zr - zi*zi + cr;
        zi = 2*zr*zi + ci;
        zr = t;
        k = k + 1;
      end
      total = total + k;
    end
  end
  printf("%d\n", total);
end
