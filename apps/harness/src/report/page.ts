import { parse, View } from 'vega'
import { compile, type TopLevelSpec } from 'vega-lite'

type Cell = string | number | bigint

/** A heading over any of a paragraph, a table whose first row is its titles, and a plot. */
export interface Section {
  readonly heading: string
  readonly text?: string
  readonly table?: readonly (readonly Cell[])[]
  readonly plot?: TopLevelSpec
}

/** A report. Every string in it is text, never markup. */
export interface Page {
  readonly title: string
  readonly intro?: readonly string[]
  readonly sections: readonly Section[]
}

const style = `
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2330; background: #fff; max-width: 1040px; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; margin-bottom: .3rem } h2 { font-size: 1.15rem; margin: 2rem 0 .3rem }
p { color: #4a5365; margin: .3rem 0 } section { overflow-x: auto } svg { max-width: 100%; height: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: .6rem 0 }
th, td { padding: .25rem .8rem; text-align: right; border-bottom: 1px solid #dde1e8 }
th { border-bottom-color: #1c2330 } th:first-child, td:first-child { text-align: left; padding-left: 0 }`

const plotStyle = {
  font: 'system-ui, sans-serif',
  view: { stroke: null },
  axis: { gridColor: '#eceef2', labelFontSize: 11, titleFontSize: 12, titleFontWeight: 'normal' },
  header: { labelFontSize: 13 },
  legend: { labelFontSize: 12 },
} as const

function element(tag: string, text: Cell): string {
  return `<${tag}>${String(text).replace(/[&<>"']/g, (special) => `&#${special.charCodeAt(0)};`)}</${tag}>`
}

async function renderSection({ heading, text, table, plot }: Section): Promise<string> {
  const rows = table?.map(
    (row, index) => `<tr>${row.map((cell) => element(index === 0 ? 'th' : 'td', cell)).join('')}</tr>`,
  )
  const svg =
    plot && (await new View(parse(compile(plot, { config: plotStyle }).spec), { renderer: 'none' }).toSVG())
  const parts = [
    element('h2', heading),
    text && element('p', text),
    rows && `<table>${rows.join('\n')}</table>`,
    svg,
  ]
  return `<section>\n${parts.filter(Boolean).join('\n')}\n</section>`
}

/** One HTML page with its plots inline. It has no script and loads nothing, so it opens offline. */
export async function renderPage({ title, intro = [], sections }: Page): Promise<string> {
  return [
    '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`,
    element('title', title),
    `<style>${style}\n</style>`,
    element('h1', title),
    ...intro.map((paragraph) => element('p', paragraph)),
    ...(await Promise.all(sections.map(renderSection))),
    '</html>\n',
  ].join('\n')
}
