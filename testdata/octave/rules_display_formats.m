% The formats besides short and long.
[1.5 1e99], [1 1e99]
format compact; x = 1:30, y = eye(2), z = ['a';'b'], w = [], disp(x), format loose; y, format compact; format;
y, format compact; format long; y, pi, format compact; pi
format
format short g; 1, 0, 100000, 1234567, 0.5, NaN, -1e-10, [1 2], [1.5 NaN 0], 0:0.5:1, 1:3, true, [true false]
disp(pi), eye(2), (1:10)+.5, disp(1), -0
format long g; 1, 0, 100000, 1234567, 0.5, NaN, -1e-10, [1 2], [1.5 NaN 0], 0:0.5:1, 1:3, true, [true false]
disp(pi), eye(2), 1e-5/3, disp(1)
format short e; 1, 0, -1e100, 0.5, NaN, [1 2], [1.5 NaN 0], 0:0.5:1, 1:3, true, [true false], disp(pi)
eye(2), [1e-100 1], false
