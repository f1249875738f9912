// plainhook inside OpenCode. The shim only carries messages: tables and policy are in Python.
import { setup } from "./setup.js"

export default { id: "plainhook", setup }
