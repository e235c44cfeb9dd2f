V = zeros(6); V(1,:) = 10;
i = 2:5; j = 2:5;
err = Inf; sweeps = 0;
while err > 1e-4
    old = V;
    V(i,j) = (V(i-1,j) + V(i+1,j) + V(i,j-1) + V(i,j+1)) / 4;
    err = max(max(abs(V - old)));
    sweeps = sweeps + 1;
end
sweeps
V
