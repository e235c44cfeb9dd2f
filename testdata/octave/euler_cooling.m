T = 90; Tenv = 20; k = 0.07; dt = 2;
history = [];
time = 0;
while T > 40
    history = [history; time T];
    T = T - k*(T - Tenv)*dt;
    time = time + dt;
end
history
