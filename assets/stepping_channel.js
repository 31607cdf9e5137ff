// Hands the server's word, and the means to answer it, to stepping.js.
export default function ({ data, parentElement, setStateValue }) {
  window.vlparseChannel = { data, parentElement, send: (message) => setStateValue("steps", message) };
  window.vlparseStepping?.hear();
  return () => {
    if (window.vlparseChannel?.parentElement !== parentElement) return;
    window.vlparseChannel = null;
    window.vlparseStepping?.hear();
  };
}
