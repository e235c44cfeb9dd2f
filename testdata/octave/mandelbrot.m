shades = ' .:+#';
for y = -1:0.25:1
  line = '';
  for x = -2:0.1:0.6
    zr = 0; zi = 0; k = 0;
    while k < 20 && zr^2 + zi^2 <= 4
      [zr, zi] = deal(zr^2 - zi^2 + x, 2*zr*zi + y);
      k += 1;
    end
    line(end+1) = shades(1 + fix(k/5));
  end
  disp(line)
end
