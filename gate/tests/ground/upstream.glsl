struct Hit {
  vec2 at; // a comment; with a semicolon
  int id;
};

Hit cultmath_turn(in Hit hit, mat2 by, bool far, out uint count) {
  count = far ? 7u : 0u;
  return Hit(by * hit.at, hit.id + 1);
}
