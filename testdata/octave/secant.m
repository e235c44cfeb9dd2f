clear; clc; close all;
format long
g = @(x) x*log(x) - 1;
x0 = 1; x1 = 2;
while abs(x1 - x0) > 1e-6
  [x0, x1] = deal(x1, x1 - g(x1)*(x1 - x0)/(g(x1) - g(x0)));
end
format short
root = x1
