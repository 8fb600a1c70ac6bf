appId: org.rackwarden.console
productName: Rackwarden
artifactName: rackwarden-desktop-${version}-${os}-${arch}.${ext}
publish: null

directories:
  output: release
  buildResources: packaging
icon: packaging/icon.png
electronLanguages: [en, en-US]

files:
  - dist/{desktop,preload,renderer}/**
  # ssh2's optional add-ons are compiled for Node, not Electron. It works without them.
  - '!node_modules/{cpu-features,nan,buildcheck}/**'
  - '!node_modules/ssh2/{test,examples,lib/protocol/crypto/{build,src}}/**'
  - '!node_modules/@libsql/*-musl/**'
# libsql ships a Node-API binary for each platform, so build on the platform that the package is for.
npmRebuild: false

electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  grantFileProtocolExtraPrivileges: false
  resetAdHocDarwinSignature: true

linux:
  # `npm run package` makes the .deb from this folder with dpkg-deb, which needs no download.
  target: dir
  executableName: rackwarden-desktop
  category: System

mac:
  target: dmg
  category: public.app-category.utilities
  hardenedRuntime: true

win:
  target: nsis

nsis:
  oneClick: false
  allowToChangeInstallationDirectory: true
