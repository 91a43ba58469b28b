/** The numbered objects of a PDF, its pages and the table that finds them. Each character stands for one byte. */
export class PdfFile {
  readonly #objects = ['<< /Type /Catalog /Pages 2 0 R >>', ''];
  readonly #pages: string[] = [];

  /** Gives the reference to the object. */
  add(object: string): string {
    return `${this.#objects.push(object)} 0 R`;
  }

  stream(data: string, entries = ''): string {
    return this.add(`<< ${entries}/Length ${data.length} >>\nstream\n${data}\nendstream`);
  }

  page({ width, height }: { width: number; height: number }, resources: string, operators: string): void {
    const entries = `/MediaBox [0 0 ${width} ${height}] /Resources ${resources} /Contents ${this.stream(operators)}`;
    this.#pages.push(this.add(`<< /Type /Page /Parent 2 0 R ${entries} >>`));
  }

  bytes(): Buffer {
    const objects = this.#objects.with(
      1,
      `<< /Type /Pages /Kids [${this.#pages.join(' ')}] /Count ${this.#pages.length} >>`,
    );
    let file = '%PDF-1.4\n%\xe2\xe3\xcf\xd3\n';
    let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
    for (const [index, object] of objects.entries()) {
      table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
      file += `${index + 1} 0 obj\n${object}\nendobj\n`;
    }
    const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${file.length}\n%%EOF\n`;
    return Buffer.from(file + table + trailer, 'latin1');
  }
}

export function chunks<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}
