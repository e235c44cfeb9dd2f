% Octave prints an anonymous function from its syntax.
f = @(x, y) x.^2 + [1, 2; 3 4]*y' - -x(1:2, end) ./ (1e3 + 0.10) ~= !y && "a\n" || 'b'
g = @(~, b) @(c) b.' \ c ^ 2 : 3 : 1_000
h = @(x) [(sin(x)), g(f(x)), [x(1)]; x(:), @cos]
s = @sin
disp(h), disp(s), func2str(s), func2str(@() pi)
