// A 3D Gaussian with covariance size^2 I + reach reach^T, projected and cut off at three deviations.

uniform float splatFocal;

void main() {
  vec4 eye = view * vec4(place.xyz, 1.0);
  vec4 clip = projection * eye;
  // The Jacobian of the projection, in pixels. Its last column is zero for an orthographic camera.
  mat3x2 jacobian = mat3x2(vec2(1, 0), vec2(0, 1), -eye.xy * projection[2][3] / clip.w) * (splatFocal / clip.w);
  vec2 axis = jacobian * (mat3(view) * reach);
  mat2 covariance = place.w * place.w * (jacobian * transpose(jacobian)) + outerProduct(axis, axis);

  // Its Cholesky factor takes the unit disc to the ellipse of one deviation.
  float across = sqrt(covariance[0][0]);
  float shear = covariance[0][1] / across;
  mat2 factor = mat2(across, shear, 0.0, sqrt(covariance[1][1] - shear * shear));
  emit(clip, 3.0 * (factor * corner()), corner(), 1.0);
}
