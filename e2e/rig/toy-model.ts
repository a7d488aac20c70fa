const WIDTH = 64;
const ALIGNMENT = 32;
/** GGUF's numbers for the types of metadata values. */
const TYPE = { uint32: 4, int32: 5, float32: 6, string: 8, array: 9 };
const TOKEN_KIND = { normal: 1, unknown: 2, control: 3, byte: 6 };

const bytesOf = (array: ArrayBufferView): Buffer => Buffer.from(array.buffer, array.byteOffset, array.byteLength);
const uint32 = (value: number): Buffer => bytesOf(Uint32Array.of(value));
const uint64 = (value: number): Buffer => bytesOf(BigUint64Array.of(BigInt(value)));
const float32 = (value: number): Buffer => bytesOf(Float32Array.of(value));
const string = (text: string): Buffer => Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)]);
const typed = (type: number, ...parts: Buffer[]): Buffer => Buffer.concat([uint32(type), ...parts]);
const list = (type: number, items: Buffer[]): Buffer => typed(TYPE.array, uint32(type), uint64(items.length), ...items);

/**
 * A one-layer llama in GGUF, which real Ollama serves. It knows nothing: whatever it has read, it ranks the bytes
 * of `favourites` first, in that order, so under a JSON Schema they decide what it "answers".
 */
export function toyModel({ favourites, contextLength = 8192 }: { favourites: string; contextLength?: number }): Buffer {
  const hex = (byte: number): string => byte.toString(16).toUpperCase().padStart(2, '0');
  const tokens = [
    { text: '<unk>', kind: TOKEN_KIND.unknown, liking: -1 },
    { text: '<s>', kind: TOKEN_KIND.control, liking: -1 },
    { text: '</s>', kind: TOKEN_KIND.control, liking: 2 },
    { text: '▁', kind: TOKEN_KIND.normal, liking: -1 },
    ...Array.from({ length: 256 }, (_, byte) => {
      const rank = Buffer.from(favourites).indexOf(byte);
      return { text: `<0x${hex(byte)}>`, kind: TOKEN_KIND.byte, liking: rank < 0 ? 0 : 1 - rank / 100 };
    }),
  ];
  const numbers = {
    'general.file_type': 0,
    'llama.block_count': 1,
    'llama.context_length': contextLength,
    'llama.embedding_length': WIDTH,
    'llama.feed_forward_length': WIDTH,
    'llama.rope.dimension_count': WIDTH,
    'llama.attention.head_count': 1,
    'llama.attention.head_count_kv': 1,
    'tokenizer.ggml.bos_token_id': 1,
    'tokenizer.ggml.eos_token_id': 2,
  };
  const metadata = Object.entries({
    'general.architecture': typed(TYPE.string, string('llama')),
    ...Object.fromEntries(Object.entries(numbers).map(([key, value]) => [key, typed(TYPE.uint32, uint32(value))])),
    'llama.attention.layer_norm_rms_epsilon': typed(TYPE.float32, float32(1e-5)),
    'tokenizer.ggml.model': typed(TYPE.string, string('llama')),
    'tokenizer.ggml.tokens': list(
      TYPE.string,
      tokens.map(({ text }) => string(text)),
    ),
    'tokenizer.ggml.scores': list(
      TYPE.float32,
      tokens.map(() => float32(0)),
    ),
    'tokenizer.ggml.token_type': list(
      TYPE.int32,
      tokens.map(({ kind }) => uint32(kind)),
    ),
  });

  // Each tensor is rows of one value. All tokens look alike and the layer adds nothing, so only `output` matters.
  const layer = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'];
  const tensors: [name: string, rows: number[]][] = [
    ['token_embd', tokens.map(() => 1)],
    ['output', tokens.map(({ liking }) => liking)],
    ...['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'].map((name): [string, number[]] => [name, [1]]),
    ...layer.map((name): [string, number[]] => [`blk.0.${name}`, Array(WIDTH).fill(0)]),
  ];
  const weights = tensors.map(([, rows]) =>
    Buffer.concat(rows.map((row) => bytesOf(new Float32Array(WIDTH).fill(row)))),
  );
  const directory = tensors.flatMap(([name, rows], index) => {
    const shape = rows.length > 1 ? [WIDTH, rows.length] : [WIDTH];
    const offset = Buffer.concat(weights.slice(0, index)).length;
    return [string(`${name}.weight`), uint32(shape.length), ...shape.map(uint64), uint32(0), uint64(offset)];
  });
  const header = Buffer.concat([
    Buffer.from('GGUF'),
    uint32(3),
    uint64(tensors.length),
    uint64(metadata.length),
    ...metadata.flatMap(([key, value]) => [string(key), value]),
    ...directory,
  ]);
  return Buffer.concat([Buffer.concat([header], Math.ceil(header.length / ALIGNMENT) * ALIGNMENT), ...weights]);
}
