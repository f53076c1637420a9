// Which part of a graph is in view. A graph that is much taller than wide, or the reverse, is squeezed only
// along its long side, so that it fills the frame however far out one zooms.

export const BOX = { width: 188, height: 44 };
const STEP = { x: 228, y: 58 };
const MARGIN = 28;
const CLOSEST = 1.25;

export class Camera {
  /** The centre is in columns and rows. */
  constructor(layout) {
    const points = [...layout.boxes.map(([, x, y]) => [x, y]), ...layout.lines.flatMap((line) => line[2])];
    this.columns = points.reduce((most, [x]) => Math.max(most, x), 0);
    this.rows = points.reduce((most, [, y]) => Math.max(most, y), 0);
    Object.assign(this, { width: 0, height: 0 });
    this.fit();
  }

  fit() {
    Object.assign(this, { zoom: 0, x: this.columns / 2, y: this.rows / 2 });
  }

  get fits() {
    const along = (room, size) => Math.min(Math.max(room - 2 * MARGIN, 1) / size, 1);
    return [along(this.width, this.columns * STEP.x + BOX.width), along(this.height, this.rows * STEP.y + BOX.height)];
  }

  get scale() {
    return this.fits.map((it) => Math.max(it, this.zoom));
  }

  /** A function from a column and a row to pixels. */
  projection() {
    const [across, down] = this.scale;
    return (x, y) => [this.width / 2 + (x - this.x) * STEP.x * across, this.height / 2 + (y - this.y) * STEP.y * down];
  }

  pan(right, down) {
    const [across, along] = this.scale;
    const within = (value, size, reach) => (2 * reach >= size ? size / 2 : Math.min(Math.max(value, reach), size - reach));
    this.x = within(this.x - right / (STEP.x * across), this.columns, ((this.width - BOX.width * across) / 2 - MARGIN) / (STEP.x * across));
    this.y = within(this.y - down / (STEP.y * along), this.rows, ((this.height - BOX.height * along) / 2 - MARGIN) / (STEP.y * along));
  }

  /** The point under these pixels stays there. */
  zoomBy(factor, left = this.width / 2, top = this.height / 2) {
    const before = this.scale;
    this.zoom = Math.min(Math.max(this.zoom, Math.min(...this.fits)) * factor, CLOSEST);
    const [across, down] = this.scale.map((it, axis) => it / before[axis]);
    this.pan((left - this.width / 2) * (1 - across), (top - this.height / 2) * (1 - down));
  }

  /** Brings a box into view, close enough to be read. */
  show(x, y, zoom) {
    const [left, top] = this.projection()(x, y);
    const inside = Math.abs(left - this.width / 2) < (this.width - BOX.width * this.scale[0]) / 2 && top > BOX.height / 2 && top < this.height - BOX.height / 2;
    if (inside && Math.min(...this.scale) >= zoom) return;
    Object.assign(this, { x, y, zoom: Math.max(this.zoom, zoom) });
    this.pan(0, 0);
  }
}
