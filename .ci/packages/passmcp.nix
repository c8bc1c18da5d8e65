# A release's binary for Nix. The version and the hash come from that release's checksums.txt, which is signed:
#   pkgs.callPackage ./passmcp.nix { repository = "OWNER/passmcp-action"; checksums = ./checksums.txt; }
{ lib, stdenvNoCC, fetchurl, installShellFiles, repository, checksums }:

let
  platforms = {
    x86_64-linux = "linux_amd64";
    aarch64-linux = "linux_arm64";
    x86_64-darwin = "darwin_amd64";
    aarch64-darwin = "darwin_arm64";
  };
  inherit (stdenvNoCC.hostPlatform) system;
  platform = platforms.${system} or (throw "passmcp has no archive for ${system}");

  lines = builtins.filter builtins.isString (builtins.split "\n" (builtins.readFile checksums));
  matches = builtins.filter builtins.isList (map (builtins.match "([0-9a-f]{64})  passmcp_(.+)_${platform}\\.tar\\.gz") lines);
  archive = if matches == [ ] then throw "${toString checksums} lists no archive for ${platform}" else builtins.head matches;
  version = builtins.elemAt archive 1;
in
stdenvNoCC.mkDerivation {
  pname = "passmcp";
  inherit version;

  src = fetchurl {
    url = "https://github.com/${repository}/releases/download/v${version}/passmcp_${version}_${platform}.tar.gz";
    sha256 = builtins.head archive;
  };
  sourceRoot = ".";

  nativeBuildInputs = [ installShellFiles ];
  installPhase = ''
    runHook preInstall
    install -Dm755 passmcp $out/bin/passmcp
    installShellCompletion completions/passmcp.{bash,fish,zsh}
    runHook postInstall
  '';

  meta = {
    description = "Check that an MCP server is safe for agents to rely on";
    homepage = "https://github.com/${repository}";
    license = lib.licenses.asl20;
    sourceProvenance = [ lib.sourceTypes.binaryNativeCode ];
    mainProgram = "passmcp";
    platforms = builtins.attrNames platforms;
  };
}
