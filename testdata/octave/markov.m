P = [0.9 0.075 0.025; 0.15 0.8 0.05; 0.25 0.25 0.5];
P^20
state = [0 1 0];
for k = 1:5, state = state*P; end
state
