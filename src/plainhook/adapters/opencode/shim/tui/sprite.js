// Draws the sprite. It floats, so it never changes the size of anything.
import { jsx } from "@opentui/solid/jsx-runtime"
import { createSignal, onCleanup } from "solid-js"

const FRAME_MS = 500

export class Stage {
  #renderer
  #mood
  #sprite
  #timer
  #draft
  #prompts = 0
  #scene = createSignal(undefined, { equals: (a, b) => JSON.stringify(a) === JSON.stringify(b) })

  constructor(renderer, mood) {
    this.#renderer = renderer
    this.#mood = mood
  }

  /** Draws `sprite` from now on, or with none, stops. */
  show(sprite) {
    this.#sprite = sprite
    clearInterval(this.#timer)
    if (sprite) this.#timer = setInterval(() => this.#advance(), FRAME_MS)
    this.#advance()
  }

  /** For a slot of the prompt. `place` has its offsets from the slot's edges. */
  onPrompt(place) {
    this.#prompts++
    onCleanup(() => this.#prompts--)
    return this.#draw(place, (scene) => !scene.inTheWay)
  }

  /**
   * For a slot that stays when a permission request or a question has replaced the prompt.
   * `place` must be clear of the request, so that it hides nothing that the user is to approve.
   */
  onRequest(place) {
    return this.#draw(place, (scene) => scene.displaced)
  }

  #draw(place, wanted) {
    const [scene] = this.#scene
    return jsx("text", {
      position: "absolute",
      ...place,
      zIndex: 10,
      wrapMode: "none",
      selectable: false,
      get visible() {
        return Boolean(scene() && wanted(scene()))
      },
      get width() {
        return scene()?.width ?? 1
      },
      get fg() {
        return scene()?.color
      },
      get children() {
        return scene()?.frame ?? ""
      },
    })
  }

  #advance() {
    const [, setScene] = this.#scene
    try {
      setScene(this.#sprite && this.#nextScene(this.#sprite))
    } catch (error) {
      clearInterval(this.#timer) // A throw from a timer would reach all of OpenCode.
      console.error("plainhook's sprite has stopped", error)
    }
  }

  #nextScene(sprite) {
    const editor = this.#renderer.currentFocusedEditor
    const draft = editor?.plainText ?? ""
    if (draft !== this.#draft) this.#mood.wake()
    this.#draft = draft
    const frame = this.#mood.next(sprite)
    if (this.#renderer.width < sprite.minColumns) return
    const width = widthOf(frame)
    return {
      frame,
      width,
      color: sprite.color,
      inTheWay: draft && widthOf(draft) + width >= editor.width,
      displaced: this.#mood.waiting && !this.#prompts,
    }
  }
}

function widthOf(text) {
  return text.split("\n").reduce((most, line) => Math.max(most, Bun.stringWidth(line)), 0)
}
