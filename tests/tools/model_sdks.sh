# The real model SDKs, for Python and Node, whose calls `webtools debug` must see.

install_model_sdks() {
  local folder=$root/.tools/model-sdks wanted=1
  [ "$(cat "$folder/installed" 2>/dev/null)" = "$wanted" ] && return
  command -v npm >/dev/null || apt_install nodejs npm
  echo "Installing model SDKs" >&2
  rm -rf "$folder"
  mkdir -p "$folder"
  npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$folder" \
    openai@~6.49.0 @anthropic-ai/sdk@~1.25.0 @google/genai@~2.32.0 @aws-sdk/client-bedrock-runtime@~3.1198.0 \
    ollama@~0.6.4 @langchain/core@~1.5.1 @langchain/openai@~1.5.8 ai@~6.0.347 @ai-sdk/openai@~3.0.141 \
    @ai-sdk/anthropic@~3.0.146 axios@~1.23.0 undici@~7.30.5 ws@~8.23.4
  "$bin/uv" venv -q --python "$bin/python" "$folder/python"
  "$bin/uv" pip install -q --python "$folder/python" 'openai~=3.76.1' 'anthropic~=2.25.0' 'google-genai~=3.12.0' \
    'boto3~=1.45.9' 'ollama~=0.6.5' 'litellm~=1.115.1' 'langchain-openai~=1.8.11' 'langchain-anthropic~=1.9.3' \
    aiohttp requests uvloop websockets
  echo "$wanted" >"$folder/installed"
}

install_model_sdks
for tool in curl openssl; do command -v "$tool" >/dev/null || apt_install "$tool"; done
