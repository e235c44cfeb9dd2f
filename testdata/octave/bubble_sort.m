v = [64 34 25 12 22 11 90];
original = v;
n = numel(v); swapped = true;
while swapped
  swapped = false;
  for i = 1:n-1
    if v(i) > v(i+1)
      tmp = v(i); v(i) = v(i+1); v(i+1) = tmp;
      swapped = true;
    end
  end
end
[original; v]
