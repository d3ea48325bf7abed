// One scan of proteins or DNA. Further options, such as --genes meta, go in ext.args. See docs/pipelines.md.
process CAVSCAN_SCAN {
    tag "${meta.id}"
    cpus 4
    memory '4 GB'

    input:
    tuple val(meta), path(sequences)

    output:
    tuple val(meta), path('*.calls.tsv'), emit: tsv
    tuple val(meta), path('*.calls.bed'), emit: bed
    tuple val(meta), path('*.interproscan.tsv'), emit: interproscan
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: meta.id
    """
    cavscan scan ${sequences} --threads ${task.cpus} ${args} \\
        --tsv '${prefix}.calls.tsv' --bed '${prefix}.calls.bed' --interproscan '${prefix}.interproscan.tsv'
    echo '"${task.process}":' > versions.yml
    cavscan --version | sed 's/^cavscan/    cavscan:/' >> versions.yml
    """
}
