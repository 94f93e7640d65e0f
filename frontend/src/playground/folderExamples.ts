import { newestId, type Example } from "./example";

export const FOLDER_EXAMPLES: Example[] = [
  {
    title: "Upload into a folder",
    query: `# Missing folders are made. Run it again with
# other content under the same name, and the
# old content becomes a version.
mutation UploadInto($file: Upload!) {
  uploadFile(
    file: $file
    folderPath: "Grade 7/Maths"
    ifExists: REPLACE
  ) {
    outcome
    file { id path }
    error { code message }
  }
}
`,
  },
  {
    title: "List a folder",
    query: `# A null $id is the top level. With
# "below: true", subfolders count too.
query ListFolder($id: ID) {
  folders(filter: { folder: { id: $id } }) {
    nodes { id name }
  }
  files(filter: { folder: { id: $id } }) {
    nodes { id name uploader { name } }
  }
}
`,
    variables: { id: null },
  },
  {
    title: "Versions",
    query: `# Earlier contents, newest first. Give one's
# id to restoreVersion to bring it back.
query Versions($id: ID!) {
  file(id: $id) {
    path
    versions {
      id
      size
      replacedAt
      uploader { name }
    }
  }
}
`,
    sample: newestId,
  },
  {
    title: "Share a file",
    query: `# The link needs no key. It lasts until
# expiresAt, or until it is revoked.
mutation Share($id: ID!) {
  createShareLink(
    fileId: $id
    passcode: "open sesame"
  ) {
    shareLink { id url expiresAt }
    error { code message }
  }
}
`,
    sample: newestId,
  },
];
