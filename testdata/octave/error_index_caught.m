% A bad subscript is an error that keeps the assignments made before it, and leaks nothing.
1;
function r = pick(v, k)
  scratch = v * 2;
  r = v(k) + scratch(1);
end

v = [10 20 30];
for k = [0 1.5 4 2]
  w = zeros(1, 3);
  try
    w(1) = k;
    shared = v;
    shared(2) = -k;
    w(2) = [v, shared](1) + v(k);
    w(3) = 1;
  catch err
    printf('%s: %s\n', err.identifier, err.message);
  end
  disp([w, shared, v])
  try
    w = w + pick(v + 1, k);
    v(k) = 0;
  catch
    disp(lasterr)
  end
  try
    w(k) = 7;
    w(1:2) = [1 2 3];
  catch err
    disp(err.message)
  end
  disp(w)
end
try
  pick(v, 9);
catch err
  v(1) = 5
  rethrow(err);
end
