/**
 * Gives the chunks of `TerminalShellExecution.read()`, and lets go of each once it has been taken.
 *
 * The editor's stream keeps every chunk in a private array until the command ends, which for an agent or a
 * server is all day. Builds rename that array, so it is known by its content. A stream without one is just read.
 */
export async function* consume(stream: AsyncIterable<string>): AsyncIterable<string> {
  const arrays = Object.values(stream).filter((value) => Array.isArray(value));
  let index = 0;
  for await (const chunk of stream) {
    // The editor reads by position, so the array must keep its length.
    for (const array of arrays) if (array[index] === chunk) Reflect.deleteProperty(array, index);
    index++;
    yield chunk;
  }
}
