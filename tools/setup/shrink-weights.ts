import onnxProto from 'onnx-proto';

const { onnx } = onnxProto;
const { FLOAT, INT8 } = onnx.TensorProto.DataType;
/** The largest byte. The word vectors are half of the model, and do as well with fewer steps, which compress better. */
const PEAKS = { words: 31, others: 127 };

/**
 * Stores each weight matrix as bytes with one scale for each row, which the runtime expands again as it loads.
 * The published int8 model is as small, but rounds activations too, and its cosines stray by up to 0.05.
 */
export function shrinkWeights(file: Uint8Array): Uint8Array {
  const model = onnx.ModelProto.decode(file);
  const { initializer: tensors, node: nodes } = model.graph ?? {};
  if (!tensors || !nodes) throw new Error('The embedding model holds no graph.');
  for (const tensor of tensors.filter(({ dataType, dims }) => dataType === FLOAT && dims?.length === 2)) {
    const [rows = 0, columns = 0] = tensor.dims?.map(Number) ?? [];
    const values = new Float32Array(Uint8Array.from(tensor.rawData ?? []).buffer);
    const name = tensor.name ?? '';
    const peak = name.includes('word_embeddings') ? PEAKS.words : PEAKS.others;
    const scales = Float32Array.from({ length: rows }, (_, row) => {
      return Math.max(1e-9, ...values.subarray(row * columns, (row + 1) * columns).map(Math.abs)) / peak;
    });
    const bytes = new Int8Array(
      values.map((value, index) => Math.round(value / (scales[Math.floor(index / columns)] ?? 1))),
    );
    Object.assign(tensor, { name: `${name}.bytes`, dataType: INT8, rawData: new Uint8Array(bytes.buffer) });
    tensors.push({ name: `${name}.scales`, dataType: FLOAT, dims: [rows, 1], rawData: new Uint8Array(scales.buffer) });
    const toFloat = { name: 'to', type: onnx.AttributeProto.AttributeType.INT, i: FLOAT };
    nodes.unshift(
      { opType: 'Cast', input: [`${name}.bytes`], output: [`${name}.floats`], attribute: [toFloat] },
      { opType: 'Mul', input: [`${name}.floats`, `${name}.scales`], output: [name] },
    );
  }
  return onnx.ModelProto.encode(model).finish();
}
