# The shapes of the large checkpoints, so that --dry-run can size them with no hub to ask.
google-t5/t5-3b: &t5
  model_type: t5
  is_encoder_decoder: true
  vocab_size: 32128
  num_layers: 24
  d_model: 1024
  d_ff: 16384
  num_heads: 32
  d_kv: 128
google-t5/t5-11b: { <<: *t5, d_ff: 65536, num_heads: 128 }
google/t5-v1_1-xl: &xl
  { <<: *t5, d_model: 2048, d_ff: 5120, d_kv: 64, feed_forward_proj: gated-gelu, tie_word_embeddings: false }
google/t5-v1_1-xxl: &xxl { <<: *xl, d_model: 4096, d_ff: 10240, num_heads: 64 }
google/flan-t5-xl: *xl
google/flan-t5-xxl: *xxl
google/ul2: { <<: *t5, num_layers: 32, d_model: 4096, num_heads: 16, d_kv: 256, feed_forward_proj: gated-silu }
