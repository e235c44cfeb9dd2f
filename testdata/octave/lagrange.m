xs = [0 1 2 4]; ys = [1 3 2 5];
xq = 0:0.5:4;
yq = zeros(size(xq));
for i = 1:numel(xs)
  basis = ones(size(xq));
  for j = [1:i-1, i+1:numel(xs)]
    basis = basis .* (xq - xs(j)) / (xs(i) - xs(j));
  end
  yq = yq + ys(i)*basis;
end
xq
yq
