F = [1 1; 0 1]; H = [1 0]; Q = 0.01*eye(2); R = 1;
x = [0; 0]; P = eye(2)
for z = [1.1 1.9 3.2 3.9 5.1]
  x = F*x; P = F*P*F' + Q;
  K = P*H' / (H*P*H' + R);
  x = x + K*(z - H*x);
  P = (eye(2) - K*H)*P;
end
x, P
