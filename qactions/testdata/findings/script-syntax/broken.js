// A library.
function f( {
  return 1;
}
