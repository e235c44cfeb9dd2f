best = 0;
for start = 1:60
  n = start; steps = 0;
  while n ~= 1
    if rem(n, 2) == 0
      n = n/2;
    else
      n = 3*n + 1;
    end
    steps++;
  end
  if steps > best
    best = steps; winner = start;
  end
end
printf("%d takes %d steps\n", winner, best)
