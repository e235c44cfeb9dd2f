n = 21; c2 = 0.81;
x = (0:n-1)/(n-1);
now = exp(-100*(x - 0.5).^2); now(1) = 0; now(n) = 0;
past = now;
for t = 1:30
  next = now;
  for i = 2:n-1
    next(i) = 2*now(i) - past(i) + c2*(now(i+1) - 2*now(i) + now(i-1));
  end
  past = now; now = next;
end
[peak, where] = min(now)
