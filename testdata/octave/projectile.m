v0 = 30; g = 9.81;
for angle = 15:15:75
  range = v0^2 * sind(2*angle) / g;
  height = (v0*sind(angle))^2 / (2*g);
  disp(['Angle ' num2str(angle) ': range ' num2str(range) ' m, height ', num2str(height, 3), ' m']);
end
