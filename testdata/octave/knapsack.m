weight = [3 4 5 9 4]; value = [3 4 4 10 4]; W = 11;
best = zeros(numel(weight) + 1, W + 1);
for i = 1:numel(weight)
  for w = 0:W
    best(i+1, w+1) = best(i, w+1);
    if weight(i) <= w
      best(i+1, w+1) = max(best(i, w+1), best(i, w+1-weight(i)) + value(i));
    end
  end
end
best
