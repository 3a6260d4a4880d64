// Distances and bearings on a sphere: trigonometry in double precision.
// global: 131072
// arg: places double[131072*2] random -1.5 1.5
// out: routes double[131072*2] zeros
// tolerance: 1e-9
kernel void route(global const double2 *places, global double2 *routes) {
    const double2 home = (double2)(0.9, 0.2);
    double2 p = places[get_global_id(0)], d = p - home;
    double h = pow(sin(d.x / 2), 2) + cos(home.x) * cos(p.x) * pow(sin(d.y / 2), 2);
    double bearing = atan2(sin(d.y) * cos(p.x), cos(home.x) * sin(p.x) - sin(home.x) * cos(p.x) * cos(d.y));
    routes[get_global_id(0)] = (double2)(2 * asin(sqrt(h)), bearing);
}
