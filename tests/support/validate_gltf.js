// Prints the report of Khronos's glTF validator as JSON.
const fs = require("fs");
const path = require("path");
const file = process.argv[2];
const beside = async (uri) =>
  new Uint8Array(fs.readFileSync(path.resolve(path.dirname(file), decodeURIComponent(uri))));
require("gltf-validator")
  .validateBytes(new Uint8Array(fs.readFileSync(file)), { externalResourceFunction: beside })
  .then((report) => console.log(JSON.stringify(report.issues)));
