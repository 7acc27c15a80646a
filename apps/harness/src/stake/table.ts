import { QuorateError } from '@quorate/engine-api/basics'

/** A stake file of any format, as named columns of text. */
export interface Table {
  readonly path: string
  readonly columns: readonly string[]
  /** A row can be shorter than `columns`. One with no text at all is passed over. */
  readonly rows: readonly (readonly string[])[]
  /** Where a reader of the file finds a row, such as `line 12`. Asked only for a message. */
  placeOf(row: number): string
  /** The total that the file states for a column, if it states one. */
  statedTotal?(column: string): string | undefined
  /** The pools of a committee that the file lists. One of them with no key had none when it was seated. */
  readonly seated?: ReadonlySet<string>
}

/** Text from a file, short enough for a message. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 70 ? `${text.slice(0, 70)}...` : text)
}

/** Runs `read`, and puts the place before the message of any refusal. */
export function at<V>(place: () => string, read: () => V): V {
  try {
    return read()
  } catch (error) {
    if (!(error instanceof QuorateError)) throw error
    throw new QuorateError(error.code, `${place()}: ${error.message}`)
  }
}
